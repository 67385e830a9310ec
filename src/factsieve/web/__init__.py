"""The newsroom's pages and its JSON API."""
