"""Each LMS in one file: how it names a download, lists a class and takes marks back."""
