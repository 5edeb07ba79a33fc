"""Who gains next, and who is ahead for their age?"""
