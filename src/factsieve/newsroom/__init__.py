"""What a newsroom keeps and does around the checker: history, reviews, batches and accounts."""
