"""The comment threads of a diff: what people, reviewers and doubts say of its lines."""
