"""Questions to the user: each is a coroutine that takes keys until it has its answer."""
