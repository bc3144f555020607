"""What a trace shows: findings and cost."""
