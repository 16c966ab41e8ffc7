"""Reading and editing a moses.ini: its lines, feature functions, paths and weights."""
