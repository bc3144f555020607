"""What each lesson exports, the static site, and the `export` command."""
