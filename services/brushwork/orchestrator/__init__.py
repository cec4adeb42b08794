"""The orchestrator: text, then painting, then result."""
