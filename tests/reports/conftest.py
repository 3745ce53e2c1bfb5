from tests.reports.browser import browser, driver, firefox, page, screen

__all__ = ["browser", "driver", "firefox", "page", "screen"]
