"""What happens at each moment of a conversation: it is recorded, and the subjects may have their say."""
