"""Plumbing that every layer uses: errors, files, settings and threads."""
