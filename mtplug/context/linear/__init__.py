"""The quick context model: a log-linear choice among the translations of each word."""
