"""URLs and buckets as documents, and `dql fetch`."""
