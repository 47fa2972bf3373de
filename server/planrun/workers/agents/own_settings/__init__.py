"""What each built-in agent keeps of its own settings: all that informs or forbids, never a grant.

An agent that loaded a repository's settings by itself could be told by them not to ask. So each
module here reads those files, and gives the part that is safe as one more `AgentConfig`.
"""
