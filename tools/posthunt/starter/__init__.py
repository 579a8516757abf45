"""What `posthunt new` puts in a team's folder."""
