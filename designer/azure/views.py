from rest_framework.views import APIView


class AzureView(APIView):
    """Microsoft describes these routes, so they are left out of the OpenAPI schema."""

    schema = None
