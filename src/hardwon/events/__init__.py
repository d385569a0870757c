"""The one way in: record an event, let the learners see it, and ask delivery what to say."""
