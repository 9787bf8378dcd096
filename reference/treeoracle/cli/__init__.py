"""The command line. Each module adds its commands to the parser and calls the library."""
