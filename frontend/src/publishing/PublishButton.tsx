import { Badge, Button, VisuallyHidden } from "@mantine/core";
import { IconCheck, IconCloudUpload } from "@tabler/icons-react";
import { useCommand } from "../commands/useCommand";
import { askToPublish } from "./PublishDialog";
import { useUnpublished } from "./queries";

export function PublishButton() {
  const { data } = useUnpublished();
  useCommand("publish", askToPublish);
  const count = data?.changes.length ?? 0;
  const isPublished = !!data?.version && !count;
  return (
    <Button
      size="compact-xs"
      my="auto"
      mr={8}
      px={8}
      flex="none"
      variant={count ? "light" : "default"}
      title={data?.version ? `Version ${data.version} is in force` : "Nothing has been published yet"}
      leftSection={isPublished ? <IconCheck size={14} /> : <IconCloudUpload size={14} />}
      rightSection={
        count > 0 && (
          <Badge size="xs" px={5} tt="none">
            {count}
            <VisuallyHidden> {count === 1 ? "change" : "changes"}</VisuallyHidden>
          </Badge>
        )
      }
      onClick={askToPublish}
    >
      {isPublished ? "Published" : "Publish"}
    </Button>
  );
}
