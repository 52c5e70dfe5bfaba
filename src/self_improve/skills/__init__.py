"""From repeated procedures and lessons to drafts of skills."""
