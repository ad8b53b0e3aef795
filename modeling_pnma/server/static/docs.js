// Starts Swagger UI. Its validator is turned off, because that runs on another host.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#reference", validatorUrl: null });
