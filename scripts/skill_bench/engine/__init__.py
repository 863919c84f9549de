"""The loop: approve, plan, say what is pending, and take results in."""
