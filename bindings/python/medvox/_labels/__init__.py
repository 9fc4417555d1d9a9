"""What reads a label map alone."""
