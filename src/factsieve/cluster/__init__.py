"""The same checker and the same app on Ray. It needs the extra "cluster"."""
