"""Linear regression with absorbed fixed effects and clustered errors, equal to fixest's defaults."""
