"""Installing and packaging Skill Bench, and its demos."""
