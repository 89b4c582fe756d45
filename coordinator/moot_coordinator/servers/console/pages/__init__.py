"""What each page shows, in a file for each."""
