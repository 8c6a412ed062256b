"""What any creature has and suffers: figures, effects, wounds, loads and sight."""
