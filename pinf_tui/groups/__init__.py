"""Do cohorts, or the groups of an attribute, differ?"""
