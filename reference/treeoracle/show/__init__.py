"""Trees for people: text, step-by-step traces and pictures."""
