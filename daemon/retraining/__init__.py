"""From the archive to a promoted model."""
