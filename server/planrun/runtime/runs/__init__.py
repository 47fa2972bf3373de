"""What is done to a run from outside its controller: reading, creating, recovering, retiring."""
