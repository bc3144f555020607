"""Running a job on a device, with a user's edits or against the clock."""
