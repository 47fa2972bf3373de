"""What differs between the run of a plan, of a goal and of a team."""
