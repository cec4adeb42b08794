"""gRPC plumbing: plain types to protobuf and back, statuses, servers and channels."""
