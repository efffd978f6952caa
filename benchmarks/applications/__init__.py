"""The data map on the schemas that real applications make."""
