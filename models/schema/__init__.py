"""DTD and XSD, read into one representation."""
