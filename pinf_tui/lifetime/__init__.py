"""Do participants gain less as they get older, and why?"""
