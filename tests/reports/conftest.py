from tests.reports.browser import chromium, driver, firefox, page, screen

__all__ = ["chromium", "driver", "firefox", "page", "screen"]
