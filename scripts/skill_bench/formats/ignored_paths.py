"""The names of what tools leave behind. They say nothing of anyone's work, so no run's are collected."""

IGNORED_NAMES = frozenset({
    ".git", ".venv", "node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache", ".next",
    ".nuxt", ".turbo", ".DS_Store",
})  # fmt: skip
