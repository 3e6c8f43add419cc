"""What ties git-paw into the user's shell and into `git push`."""
