"""The command line. Commands import the API when they run, so that --help is instant."""
