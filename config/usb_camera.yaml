# For usb_cam. Nearly every webcam gives YUYV at this size and rate.
/**:
  ros__parameters:
    image_width: 640
    image_height: 480
    framerate: 30.0
    pixel_format: yuyv2rgb
    frame_id: camera_color_optical_frame
    # usb_cam would otherwise set the brightness to 50 and turn autofocus off.
    brightness: -1
    autofocus: true
