"""From a graded folder to the marks and feedback that go back to an LMS."""
