"""From a download and a roster to a class: whose each submission is, under which id."""
