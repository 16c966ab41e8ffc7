"""The features that come with mtplug, and the loading of other people's."""
