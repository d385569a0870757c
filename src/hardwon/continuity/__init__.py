"""What carries over between conversations with no tool called: the work in hand, the plan and the person's word."""
