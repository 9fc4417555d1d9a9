"""The HTML reports. Private: use `medvox.files`."""
