"""How far apart are networks' curves?"""
