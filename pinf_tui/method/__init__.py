"""Pure maths on arrays. scipy and scikit-learn are imported only for several roles, a centrality or a comparison."""
