"""What a person reads and does while browsing the memory. No agent is offered these."""
