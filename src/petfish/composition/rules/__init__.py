"""Rules that give the rating of a combination from the ratings of its parts."""
