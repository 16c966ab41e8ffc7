"""Reading a test set from plain text, SGML or XML, and lining up its segments."""
