"""ExecutePipeline."""

from typing import Annotated

from pydantic import Field

from runtime.documents.declarations import Form, ResourceReference
from runtime.engine.activity import ControlActivity
from runtime.engine.context import Context
from runtime.engine.recording import ChildRunError
from runtime.expressions import Json, JsonObject


class ExecutePipeline(ControlActivity):
    """Run another pipeline, and read what it returns."""

    label = "Execute Pipeline"
    icon = "pipeline"
    reusable = True
    policy_keys = ("secureInput",)

    pipeline: Annotated[ResourceReference, Form(refers_to="pipeline", dynamic=False)] = Field(
        title="Invoked pipeline"
    )
    wait_on_completion: Annotated[bool, Form(dynamic=False, initial=True)] = Field(
        default=False,
        title="Wait on completion",
        description="If not, this succeeds once the run has started.",
    )
    parameters: Annotated[JsonObject, Form("pairs")] = Field(
        default={}, title="Parameters", description="Those left out take the invoked pipeline's defaults."
    )

    async def run(self, context: Context) -> Json:
        secure = [name for name in self.parameters if context.is_secure("parameters", name)]
        child = context.start_child(self.pipeline.reference_name, self.parameters, secure)
        output: JsonObject = {"pipelineName": child.record.pipeline_name, "pipelineRunId": child.record.id}
        if not self.wait_on_completion:
            context.mark_outwards("detached")
            return output
        context.show_output(output)
        await child.join()
        if child.variables.return_value is not None:
            output["pipelineReturnValue"] = child.variables.return_value
            if child.variables.returns_secure:
                context.hide_output("pipelineReturnValue")
        if child.record.status != "Succeeded":
            raise ChildRunError(child, output)
        return output
