"""The user's earlier thoughts, in moot's own store or in Open Brain."""
