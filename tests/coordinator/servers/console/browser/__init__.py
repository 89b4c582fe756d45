"""The console in Chromium. As a package, these tests can share one browser, which ends with the last of them."""
